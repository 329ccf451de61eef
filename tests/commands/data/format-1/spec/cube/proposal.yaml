format: 1
title: A cube for <WebNN>
summary: Adds *cube*, as a sample.
