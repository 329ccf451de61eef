# A worked project. In this folder, try: opspec check, opspec build bfloat16, opspec propose bfloat16
format: 1
