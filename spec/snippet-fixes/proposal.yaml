format: 1
title: Fix WebNN's emulation code that throws or is wrong
summary: >
  The specification shows how to emulate some operations with others, in JavaScript that implementers are
  invited to copy. Some of those functions throw on valid input, or give the wrong result. This proposal
  mends them with small edits. It changes no normative text.
