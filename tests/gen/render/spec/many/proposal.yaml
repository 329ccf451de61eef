format: 1
title: Many
summary: Many changes.
