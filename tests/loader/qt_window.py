"""A Qt window that repaints with GL until it is stopped."""

from PyQt5.QtGui import QGuiApplication, QOpenGLWindow


class Window(QOpenGLWindow):
    """PyQt takes the base class for an abstract one."""


application = QGuiApplication([])
window = Window()
window.frameSwapped.connect(window.update)
window.show()
application.exec()
