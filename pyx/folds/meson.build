kernels += {
  'folds/_groups': true,
  'folds/_keyed': false,
  'folds/_rows': true,
  'folds/_shuffling': true,
  'folds/_take': false,
}
