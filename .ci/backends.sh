# shellcheck shell=bash
# Source this from the repository root. It installs what the backend tests need beyond Python packages:
# a Vulkan driver that runs without a GPU, onnxruntime-web, and a Chromium that has WebNN.

opspec_tools="$PWD/.ci/tools"
opspec_ort_web=1.31.1
opspec_chromium=158.0.1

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

# Debian's Chromium is built without WebNN's backends. This is a third party's headless build, whose WebNN
# computes on the CPU alone. The executable is unpacked last, so a broken install is tried again.
opspec_browser="$opspec_tools/chromium-$opspec_chromium"
if [ ! -x "$opspec_browser/chromium" ]; then
  npm install --prefix "$opspec_browser" --no-audit --no-fund --no-package-lock --ignore-scripts \
    --loglevel=error "@sparticuz/chromium@$opspec_chromium" || return
  opspec_unpack() {
    node -e 'fs.createReadStream(process.argv[1]).pipe(zlib.createBrotliDecompress()).pipe(process.stdout)' \
      "$opspec_browser/node_modules/@sparticuz/chromium/bin/$1.br"
  }
  opspec_unpack swiftshader.tar | tar -x -C "$opspec_browser" || return
  opspec_unpack chromium > "$opspec_browser/chromium" && chmod 755 "$opspec_browser/chromium" || return
fi
export OPSPEC_CHROMIUM="$opspec_browser/chromium"

export ORT_DISABLE_TELEMETRY=1
unset opspec_tools opspec_ort_web opspec_chromium opspec_browser opspec_unpack
