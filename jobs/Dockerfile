# One image for the head, CPU workers and GPU workers. From the repository's root:
#   docker build -f jobs/Dockerfile -t kgbuild .
# torch brings its own CUDA libraries. For a cluster without GPUs: --build-arg EXTRAS=s3,jobs
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=gpu,s3,jobs
COPY pyproject.toml README.md LICENSE /src/
COPY kgbuild /src/kgbuild
RUN pip install --no-cache-dir "/src[${EXTRAS}]" && rm -rf /src

RUN useradd --create-home ray
USER ray
WORKDIR /home/ray
ENV RAY_USAGE_STATS_ENABLED=0
