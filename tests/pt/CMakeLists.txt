if(CORR_HAVE_LIBIPT)
  corr_test(pt USES pt_tool)
endif()
