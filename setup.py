from glob import glob

from setuptools import find_packages, setup

PACKAGE = "odrace_ros"
ROS_MESSAGES = ["std", "geometry", "sensor", "nav", "diagnostic", "visualization", "rosgraph"]

setup(
    name=PACKAGE,
    version="0.2.0",
    description="Embodied evolution for e-puck swarms on ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[f"{PACKAGE}*", "firmware_bridge*"]),
    package_data={PACKAGE: ["config/*.*", "config/*/*.*"], "": ["templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.launch.py")),
        (f"share/{PACKAGE}/config", glob("config/*.*")),
        *((f"share/{PACKAGE}/{folder}", glob(f"{folder}*.*")) for folder in glob("config/*/")),
    ],
    install_requires=[
        "jinja2>=3.1",
        "matplotlib>=3.8",
        "msgpack>=1.0",
        "numba>=0.61,<0.69",  # odrace_ros/compiled builds on its internals.
        "numpy>=1.26",
        "pandas>=2.1",
        "pillow>=10",
        "platformdirs>=4",
        "pydantic>=2.7",
        "pyserial>=3.5",
        "PyYAML>=6",
        "rich>=13.7",
        "scipy>=1.11",
        "typer>=0.16",
    ],
    extras_require={
        "ros": ["ros-rclpy[fastrtps]==9.1.2", "ros-std-srvs", *(f"ros-{name}-msgs" for name in ROS_MESSAGES)],
        "cluster": ["dask[distributed]>=2024.1"],
        "bench": ["cma", "psutil"],
        "test": ["hypothesis", "psutil", "pytest", "pytest-timeout"],
        "lint": ["import-linter", "mypy", "ruff", "types-pyserial", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"odrace = {PACKAGE}.cli:main",
            f"odrace_agent = {PACKAGE}.nodes.agent:main",
            f"odrace_body = {PACKAGE}.nodes.body:main",
        ]
    },
)
