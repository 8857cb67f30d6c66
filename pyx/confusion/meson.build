kernels += {
  'confusion/_counting': true,
  'confusion/_formulas': false,
  'confusion/_matches': true,
  'confusion/_multilabel': true,
}
