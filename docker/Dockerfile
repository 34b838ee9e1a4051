# Two images, each a Ray node with ch_ray installed. From the checkout's root, `make images` builds both.
FROM python:3.11-slim-bookworm AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libretro-mgba tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 ch \
 && install -d -o ch -g ch /opt/ch /runs
# By number, since Kubernetes cannot tell that a name is not root's.
USER 1000:1000
# A head reports that usage statistics are off, unless the URL is no address.
ENV HOME=/home/ch \
    PATH=/opt/ch/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    RAY_AUTH_MODE=token \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=nowhere \
    RAY_JOB_STOP_WAIT_TIME_S=120 \
    HF_HUB_DISABLE_TELEMETRY=1
# Without this file, Ray asks three clouds' metadata addresses where it is, even with usage statistics off.
RUN echo '{}' > $HOME/ray_bootstrap_config.yaml && python -m venv /opt/ch/venv
COPY --chown=ch constraints.txt /opt/ch/
WORKDIR $HOME
# Ray leaves orphans for process 1 to collect.
ENTRYPOINT ["tini", "--"]
CMD ["ch", "--help"]

# The default build of torch brings CUDA's libraries, so the host needs only NVIDIA's driver and toolkit.
FROM base AS gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Triton compiles vLLM's LoRA kernels as they are first used.
USER 0:0
RUN apt-get update \
 && apt-get install --yes --no-install-recommends g++ \
 && rm -rf /var/lib/apt/lists/*
USER 1000:1000
# vLLM needs older libraries than constraints.txt has, and the Learner is to train as it does in the tests.
RUN python -m venv /opt/ch/vllm && /opt/ch/vllm/bin/pip install vllm==0.32.0
ENV CH_VLLM=/opt/ch/vllm/bin/vllm
RUN pip install --constraint /opt/ch/constraints.txt torch
COPY --chown=ch . /opt/ch/source
RUN pip install --constraint /opt/ch/constraints.txt /opt/ch/source

FROM base AS cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --constraint /opt/ch/constraints.txt --no-deps --index-url $TORCH_INDEX torch
COPY --chown=ch . /opt/ch/source
RUN pip install --constraint /opt/ch/constraints.txt /opt/ch/source
