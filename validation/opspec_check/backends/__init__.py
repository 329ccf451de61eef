"""Real runtimes, such as ONNX Runtime and OpenVINO.

Start at `interface.py`; `registry.py` lists them. Only a `Worker` imports a module that loads one.
"""
