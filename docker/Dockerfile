ARG PYTHON_IMAGE=python:3.11.14-slim-bookworm

FROM ${PYTHON_IMAGE} AS build
# PyPI's torch brings gigabytes of CUDA libraries.
ARG TORCH_INDEX_URL=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
RUN python -m venv /opt/eroute
COPY constraints.txt ./
RUN /opt/eroute/bin/pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX_URL" torch
# Dependencies come first, so that a change of code does not download them again.
COPY pyproject.toml ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && /opt/eroute/bin/pip install --constraint constraints.txt --requirement requirements.txt \
    && rm -rf /opt/eroute/lib/python*/site-packages/torch/include /opt/eroute/lib/python*/site-packages/torch/test
COPY README.md ./
COPY app app
COPY migrations migrations
COPY models models
RUN /opt/eroute/bin/pip install --no-deps . && /opt/eroute/bin/pip check

FROM ${PYTHON_IMAGE}
# For Apertium, such as "apertium apertium-isl-eng".
ARG DEBIAN_PACKAGES=""
RUN if [ -n "$DEBIAN_PACKAGES" ]; then \
        apt-get update && apt-get install --yes --no-install-recommends $DEBIAN_PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/eroute eroute \
    && install --directory --owner eroute --group eroute --mode 700 /var/lib/eroute /var/cache/eroute
COPY --from=build /opt/eroute /opt/eroute
ENV PATH=/opt/eroute/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    EROUTE_CONFIG=/etc/eroute/eroute.yaml \
    EROUTE_HOME=/var/lib/eroute \
    EROUTE_MODEL_CACHE=/var/cache/eroute \
    HF_HOME=/var/cache/eroute/huggingface
USER 10001:10001
WORKDIR /var/lib/eroute
EXPOSE 8000
CMD ["eroute", "serve", "--host", "0.0.0.0"]
