kernels += {
  'common/_cpu': false,
}
