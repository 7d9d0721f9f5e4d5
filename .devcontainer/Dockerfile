FROM python:3.11-bookworm

# JupyterLab does not start as root.
RUN useradd --create-home --shell /bin/bash netsm4

# devcontainer.json mounts a volume over .venv, because an environment that was made on the host does
# not run here. Docker gives a new volume to root, so the user may run the one command that takes it.
RUN apt-get update && apt-get install --yes --no-install-recommends sudo \
    && rm -rf /var/lib/apt/lists/* \
    && echo "netsm4 ALL=(root) NOPASSWD: /usr/bin/chown netsm4 .venv" > /etc/sudoers.d/netsm4
USER netsm4
