kernels += {
  'inputs/_dictionaries': true,
  'inputs/_encoding': true,
  'inputs/_frames': true,
  'inputs/_numbers': false,
  'inputs/_winners': true,
  'inputs/_weights': true,
}
