from odrace_ros.cli import main

main()
