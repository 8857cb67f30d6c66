kernels += {
  'scores/_ranking': true,
}
