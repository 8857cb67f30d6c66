kernels += {
  'scores/_tiers': false,
  'scores/_merging': true,
  'scores/_ordering': true,
  'scores/_ranking': true,
}
