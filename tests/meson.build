subdir('support')
subdir('algorithms')
if get_option('bench').enabled()
  subdir('bench')
endif
