cam0:
  camera_model: pinhole
  distortion_model: equidistant
  intrinsics: [300, 300, 320, 240]
  distortion_coeffs: [-0.01, 0.05, -0.07, 0.03]
  resolution: &size [640, 480]
cam1:
  intrinsics: [310, 310, 320, 240]
  distortion_coeffs: [-0.2, 0.05, 0, 0]
  resolution: *size
