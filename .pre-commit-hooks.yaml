- id: tfmod-check
  name: tfmod check
  description: Report legacy TensorFlow and Keras code.
  entry: tfmod check
  language: python
  types_or: [python, jupyter]
  require_serial: true
- id: tfmod-fix
  name: tfmod fix
  description: Apply tfmod's safe fixes, and report what is left.
  entry: tfmod fix
  language: python
  types_or: [python, jupyter]
  require_serial: true
