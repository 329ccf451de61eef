# A worked project. In this folder, try: opspec check, opspec build top-k, opspec propose top-k
format: 1
