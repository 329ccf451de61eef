# A worked project. In this folder, try: opspec check, opspec build attention, opspec propose attention
format: 1
