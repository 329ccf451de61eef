format: 1
title: Some options
summary: Adds options to existing ops.
