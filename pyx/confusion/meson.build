kernels += {
  'confusion/_counting': true,
  'confusion/_formulas': false,
  'confusion/_multilabel': true,
  'confusion/_prune': true,
}
