# shellcheck shell=bash
# Source this from the repository root. It installs what the backend tests need beyond Python packages:
# a Vulkan driver that runs without a GPU, and onnxruntime-web.

opspec_tools="$PWD/.ci/tools"
opspec_ort_web=1.31.1

# Debian 12's lavapipe is too old for ONNX Runtime and LiteRT.
if [ ! -e "$opspec_tools/vulkan/lib/libvulkan_lvp.so" ]; then
  micromamba create --yes --quiet --prefix "$opspec_tools/vulkan" --channel conda-forge \
    mesa-lavapipe=26.2 libvulkan-loader=1.4 || return
fi
# Expose the loader alone: the rest of that folder would replace the system's libraries in every program.
mkdir -p "$opspec_tools/loader"
ln -sf ../vulkan/lib/libvulkan.so.1 "$opspec_tools/loader/libvulkan.so.1"
export LD_LIBRARY_PATH="$opspec_tools/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
VK_ICD_FILENAMES="$opspec_tools/vulkan/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
export VK_ICD_FILENAMES

export OPSPEC_ONNXRUNTIME_WEB="$opspec_tools/web/node_modules/onnxruntime-web"
if ! grep -qs "\"version\": \"$opspec_ort_web\"" "$OPSPEC_ONNXRUNTIME_WEB/package.json"; then
  npm install --prefix "$opspec_tools/web" --no-audit --no-fund --no-package-lock --ignore-scripts \
    "onnxruntime-web@$opspec_ort_web" || return
fi

export ORT_DISABLE_TELEMETRY=1
unset opspec_tools opspec_ort_web
