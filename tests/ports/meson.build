# It needs the guest of `./run ports camera`, so it is no test for Meson to run.
executable('vivid', 'vivid.c', dependencies: [harness_dep, layer_dep])
