subdir('support')
subdir('algorithms')
