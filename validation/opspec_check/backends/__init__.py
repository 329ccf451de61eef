"""Real runtimes, such as ONNX Runtime, OpenVINO and a browser's own WebNN.

Start at `interface.py`; `registry.py` lists them. Only a `Worker` imports a module that loads one.
`browser.py` asks a browser about calls and graphs, which `chromium.py` drives in the worker.
"""
