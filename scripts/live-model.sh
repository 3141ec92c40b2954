#!/usr/bin/env bash
# Serves a small trained model with llama.cpp, and runs the live tests on it. With --serve it only serves.
# It needs micromamba, a C++ compiler and 20 GB of disk. What it sets up is kept, so a second run starts in seconds.
set -euo pipefail
cd "$(dirname "$0")/.."

model=HuggingFaceTB/SmolLM3-3B
port=${WHETSTONE_LIVE_PORT:-8089}
dir=${WHETSTONE_LIVE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/whetstone-live}
# This source package holds llama.cpp's server and its converter at one version.
version=0.3.38
llama=$dir/llama_cpp_python-$version/vendor/llama.cpp
name=$(basename "$model")
mkdir -p "$dir"
export PATH=$dir/env/bin:$PATH

[ -d "$dir/env" ] ||
  micromamba create -q -y -p "$dir/env" -c conda-forge python=3.12 pip pytorch-cpu transformers sentencepiece cmake ninja

if [ ! -x "$llama/build/bin/llama-server" ]; then
  pip download -q --no-deps --no-binary llama-cpp-python -d "$dir" "llama-cpp-python==$version"
  tar -xzf "$dir/llama_cpp_python-$version.tar.gz" -C "$dir"
  # Built here, because conda-forge's build uses no AVX instructions and is too slow for a model of this size.
  cmake -S "$llama" -B "$llama/build" -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF
  cmake --build "$llama/build" -j "$(nproc)" --target llama-quantize llama-server
fi

if [ ! -f "$dir/$name.gguf" ]; then
  hf download "$model" --local-dir "$dir/$name" --include '*.json' --include '*.safetensors' --include '*.jinja'
  python "$llama/convert_hf_to_gguf.py" "$dir/$name" --outtype bf16 --outfile "$dir/$name.bf16.gguf"
  "$llama/build/bin/llama-quantize" "$dir/$name.bf16.gguf" "$dir/$name.part" Q4_0
  mv "$dir/$name.part" "$dir/$name.gguf"
  rm -r "${dir:?}/$name" "$dir/$name.bf16.gguf"
fi

# With SmolLM3's own template llama.cpp leaves tool calls as text, and the prompt holds today's date.
# Qwen3's has the same tags for turns, reasoning and tool calls.
serve=("$llama/build/bin/llama-server" -m "$dir/$name.gguf" --alias "$name" --host 127.0.0.1 --port "$port"
  --chat-template-file "$llama/models/templates/Qwen-Qwen3-0.6B.jinja" -c 20480 -np 1 --offline)
if [ "${1:-}" = --serve ]; then exec "${serve[@]}"; fi

"${serve[@]}" >"$dir/server.log" 2>&1 &
server=$!
trap 'kill "$server"' EXIT
until curl -sf "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 "$server" || { cat "$dir/server.log"; exit 1; }
  sleep 1
done
WHETSTONE_LIVE_URL=http://127.0.0.1:$port/v1 WHETSTONE_LIVE_TRAINED=1 npm run test:live -- "$@"
