format: 1
edits:
  - why: The supported accumulator types can depend on the driver, so they add to what a page can learn.
    section: fingerprinting
    find: The overall design ensures
    above: |
      The `accumulatorTypes` that {{MLContext/opSupportLimits()}} reports (see [[#accumulation-support]]) can depend on the device and its driver, and so can tell apart devices whose other limits are the same. A user agent can avoid this by listing the same types for all devices in a bucket, and emulating a type with casts where a driver lacks it. The rounding errors in a graph's results already reveal how a device accumulates by default.
