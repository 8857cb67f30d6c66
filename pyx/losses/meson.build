kernels += {
  'losses/_sums': true,
}
