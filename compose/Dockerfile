FROM python:3.11-slim

# PyPI's torch is a CUDA build of 3 GB.
RUN pip install --no-cache-dir "torch<2.16" --index-url https://download.pytorch.org/whl/cpu
COPY pyproject.toml README.md LICENSE /source/
COPY reasoner /source/reasoner
RUN pip install --no-cache-dir /source && useradd --create-home reasoner

# The home folder keeps the workspace, in .reasoner, and the compiled loops.
USER reasoner
WORKDIR /home/reasoner
EXPOSE 8000
ENTRYPOINT ["reasoner"]
