format: 1

helpers:
  elementCount: |
    function elementCount(shape) {
      return shape.reduce((count, size) => count * size, 1);
    }
