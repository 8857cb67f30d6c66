kernels += {
  'uncertainty/_pulls': false,
}
