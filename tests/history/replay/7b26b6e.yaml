# In reverse: the groups need not divide the output channels.
format: 1
ops:
  conv2d:
    checks:
      add: [{require: options.groups > 0, replaces: options.groups > 0 && outputChannels % options.groups === 0}]
