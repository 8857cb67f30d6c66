kernels += {
  'inputs/_arrow': true,
  'inputs/_dictionaries': true,
  'inputs/_encoding': true,
  'inputs/_numbers': false,
  'inputs/_scan': true,
  'inputs/_texts': false,
  'inputs/_winners': true,
}
