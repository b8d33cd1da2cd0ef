testthat::test_check("gltm")
