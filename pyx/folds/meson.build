kernels += {
  'folds/_balancing': true,
  'folds/_by_key': true,
  'folds/_chunked': false,
  'folds/_groups': true,
  'folds/_rows': true,
  'folds/_shuffling': true,
  'folds/_take': false,
}
