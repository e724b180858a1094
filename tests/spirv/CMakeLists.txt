sheaf_add_test(spirv_validity validity.c fixture.c)
sheaf_add_test(spirv_structure structure.c fixture.c)
sheaf_add_test(spirv_sizes sizes.c fixture.c)
