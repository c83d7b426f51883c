image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: [440, 0, 320, 0, 440, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.1, 0.001, 0.002, 0]
rectification_matrix:
  data: [1, 0, 0, 0, 1, 0, 0, 0, 1]
projection_matrix:
  data: [400, 0, 320, 0, 0, 400, 240, 0, 0, 0, 1, 0]
roi: {width: 0, height: 0}
