# One image for the head, CPU workers and GPU workers. From the repository's root:
#   docker build -f jobs/Dockerfile -t kgbuild:0.1.0 .
# For a cluster without GPUs: --build-arg EXTRAS=s3,jobs
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget \
    && rm -rf /var/lib/apt/lists/*

# Every node of a cluster needs the same Ray, and rayjob.yaml names it too.
ARG RAY_VERSION=2.61.0
# torch brings its own CUDA libraries. CUDA 12.6 suits NVIDIA drivers from 525 and cards up to
# Hopper. Blackwell cards need a CUDA 13 build, such as cu132, and a driver of 580 or later.
ARG TORCH_BACKEND=cu126
ARG EXTRAS=gpu,s3,jobs
COPY pyproject.toml README.md LICENSE /src/
COPY kgbuild /src/kgbuild
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --torch-backend "${TORCH_BACKEND}" \
        "/src[${EXTRAS}]" "ray==${RAY_VERSION}" \
    && rm -rf /src

RUN useradd --create-home ray
USER ray
WORKDIR /home/ray
ENV RAY_USAGE_STATS_ENABLED=0
