// Moves for half a second, rests for a second, and so on.
import QtQuick 2.15
import QtQuick.Window 2.15

Window {
    width: 240; height: 160; visible: true

    Rectangle {
        width: 40; height: 40; color: "red"
        NumberAnimation on x { id: slide; from: 0; to: 200; duration: 500 }
    }
    Timer { interval: 1500; running: true; repeat: true; onTriggered: slide.restart() }
    Timer { interval: 5500; running: true; onTriggered: Qt.quit() }
}
