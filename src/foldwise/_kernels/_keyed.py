from foldwise._kernels._chunked import deal as deal
