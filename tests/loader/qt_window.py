"""A Qt window that repaints with GL until it is stopped."""

from PyQt5.QtGui import QGuiApplication, QOpenGLWindow

application = QGuiApplication([])
window = QOpenGLWindow()
window.frameSwapped.connect(window.update)
window.show()
application.exec()
