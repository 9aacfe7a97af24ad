#!/usr/bin/env bash
# Serve a small real model on loopback until stopped: local-model.sh DIR [PORT] [THREADS]
# The first run needs micromamba, and puts llama.cpp and the model in DIR.
set -euo pipefail
home=${1:?name a folder to keep the server and the model in}
model=SmolLM2-360M-Instruct-Q8_0
mkdir -p "$home"
home=$(cd "$home" && pwd)

if [ ! -x "$home/llama/bin/llama-server" ]; then
    micromamba create -y -p "$home/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$home/$model.gguf" ]; then
    python3 -m venv "$home/venv"
    "$home/venv/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
    "$home/venv/bin/python" "$(dirname "$0")/write_gguf.py" "$home/$model.gguf"
fi
export MKL_NUM_THREADS=${3:-1} OMP_NUM_THREADS=${3:-1}
exec "$home/llama/bin/llama-server" --model "$home/$model.gguf" --alias "$model" \
    --host 127.0.0.1 --port "${2:-8080}" --threads "${3:-1}" --ctx-size 8192 --parallel 1
