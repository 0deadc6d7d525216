# The team server. This file has not been built: see docs/server.md.
FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
COPY .ci/constraints.txt /source/
RUN python -m venv /opt/crible \
    && /opt/crible/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home --home-dir /var/lib/crible crible
COPY --from=build /opt/crible /opt/crible
ENV PATH=/opt/crible/bin:$PATH CRIBLE_HOME=/var/lib/crible
USER 10001
WORKDIR /var/lib/crible
VOLUME /var/lib/crible
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["crible"]
CMD ["serve", "--host", "0.0.0.0"]
