FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY memcat memcat
COPY scanners scanners
RUN python -m venv /opt/memcat && /opt/memcat/bin/pip install --no-cache-dir '.[server,aws]'

FROM python:3.12-slim
RUN useradd --create-home --uid 10001 memcat && install -d -o memcat -m 700 /data
COPY --from=build /opt/memcat /opt/memcat
ENV PATH=/opt/memcat/bin:$PATH MEMCAT_DATA_DIR=/data
USER memcat
VOLUME /data
EXPOSE 8750
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8750/readyz', timeout=5)"]
ENTRYPOINT ["memcat"]
CMD ["serve", "--host", "0.0.0.0"]
