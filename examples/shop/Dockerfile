FROM python:3.13-slim
COPY . /srv/shop
WORKDIR /srv/shop
USER root
CMD ["flask", "--app", "shop.views", "run"]
