kernels += {
  'scaling/_bounds': true,
  'scaling/_mapping': true,
  'scaling/_moments': true,
  'scaling/_plans': true,
}
