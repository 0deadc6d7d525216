import example_thumbnailer
from flask import Flask, request

from shop import orders

app = Flask(__name__)


@app.get("/orders")
def list_orders():
    customer = request.args["customer"]
    return {"orders": orders.of_customer(customer)}


@app.get("/order")
def show_order():
    return {"order": orders.by_number(int(request.args["number"]))}


@app.post("/picture")
def add_picture():
    return {"size": example_thumbnailer.measure(request.data)}
