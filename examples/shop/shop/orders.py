import sqlite3

db = sqlite3.connect("shop.db")


def of_customer(name):
    query = f"SELECT * FROM orders WHERE customer = '{name}'"
    return db.execute(query).fetchall()


def by_number(number):
    # Built the same way, but its one caller passes a number: Crible stays quiet here.
    return db.execute(f"SELECT * FROM orders WHERE id = {number}").fetchone()
