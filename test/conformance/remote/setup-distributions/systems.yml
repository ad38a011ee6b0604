# Files in /etc; "; " stands for a line end.
systems:
  debian-testing:
    os-release: PRETTY_NAME="Debian GNU/Linux trixie/sid"; NAME="Debian GNU/Linux"; VERSION_CODENAME=trixie; ID=debian
    debian_version: trixie/sid
  raspbian:
    os-release: PRETTY_NAME="Raspbian GNU/Linux 11 (bullseye)"; NAME="Raspbian GNU/Linux"; VERSION_ID="11"; VERSION="11 (bullseye)"; VERSION_CODENAME=bullseye; ID=raspbian; ID_LIKE=debian
    debian_version: "11.7"
  ubuntu:
    os-release: PRETTY_NAME="Ubuntu 22.04.4 LTS"; NAME="Ubuntu"; VERSION_ID="22.04"; VERSION="22.04.4 LTS (Jammy Jellyfish)"; VERSION_CODENAME=jammy; ID=ubuntu; ID_LIKE=debian; UBUNTU_CODENAME=jammy
    debian_version: bookworm/sid
  mint:
    os-release: NAME="Linux Mint"; VERSION="21.3 (Virginia)"; ID=linuxmint; ID_LIKE="ubuntu debian"; VERSION_ID="21.3"; VERSION_CODENAME=virginia; UBUNTU_CODENAME=jammy
  pop:
    os-release: NAME="Pop!_OS"; VERSION="22.04 LTS"; ID=pop; ID_LIKE="ubuntu debian"; VERSION_ID="22.04"; VERSION_CODENAME=jammy; UBUNTU_CODENAME=jammy
  rhel:
    os-release: NAME="Red Hat Enterprise Linux"; VERSION="9.4 (Plow)"; ID="rhel"; ID_LIKE="fedora"; VERSION_ID="9.4"
    redhat-release: Red Hat Enterprise Linux release 9.4 (Plow)
  rocky:
    os-release: NAME="Rocky Linux"; VERSION="9.3 (Blue Onyx)"; ID="rocky"; ID_LIKE="rhel centos fedora"; VERSION_ID="9.3"
    redhat-release: Rocky Linux release 9.3 (Blue Onyx)
  alma:
    os-release: NAME="AlmaLinux"; VERSION="8.9 (Midnight Oncilla)"; ID="almalinux"; ID_LIKE="rhel centos fedora"; VERSION_ID="8.9"
    redhat-release: AlmaLinux release 8.9 (Midnight Oncilla)
  centos:
    os-release: NAME="CentOS Linux"; VERSION="7 (Core)"; ID="centos"; ID_LIKE="rhel fedora"; VERSION_ID="7"
    redhat-release: CentOS Linux release 7.9.2009 (Core)
    centos-release: CentOS Linux release 7.9.2009 (Core)
  centos-stream:
    os-release: NAME="CentOS Stream"; VERSION="9"; ID="centos"; ID_LIKE="rhel fedora"; VERSION_ID="9"
    redhat-release: CentOS Stream release 9
    centos-release: CentOS Stream release 9
  fedora:
    os-release: NAME="Fedora Linux"; VERSION="40 (Server Edition)"; ID=fedora; VERSION_ID=40; VERSION_CODENAME=""
    redhat-release: Fedora release 40 (Forty)
  oracle:
    os-release: NAME="Oracle Linux Server"; VERSION="8.9"; ID="ol"; ID_LIKE="fedora"; VERSION_ID="8.9"
    redhat-release: Red Hat Enterprise Linux release 8.9 (Ootpa)
    oracle-release: Oracle Linux Server release 8.9
  amazon:
    os-release: NAME="Amazon Linux"; VERSION="2023"; ID="amzn"; ID_LIKE="fedora"; VERSION_ID="2023"
    system-release: Amazon Linux release 2023 (Amazon Linux)
  leap:
    os-release: NAME="openSUSE Leap"; VERSION="15.5"; ID="opensuse-leap"; ID_LIKE="suse opensuse"; VERSION_ID="15.5"
  tumbleweed:
    os-release: NAME="openSUSE Tumbleweed"; ID="opensuse-tumbleweed"; ID_LIKE="opensuse suse"; VERSION_ID="20240501"
  sles:
    os-release: NAME="SLES"; VERSION="15-SP5"; VERSION_ID="15.5"; PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"; ID="sles"; ID_LIKE="suse"
  alpine:
    os-release: NAME="Alpine Linux"; ID=alpine; VERSION_ID=3.19.1
    alpine-release: 3.19.1
  arch:
    os-release: NAME="Arch Linux"; PRETTY_NAME="Arch Linux"; ID=arch; BUILD_ID=rolling
    arch-release: ""
  flatcar:
    os-release: NAME="Flatcar Container Linux by Kinvolk"; ID=flatcar; ID_LIKE=coreos; VERSION=3815.2.2; VERSION_ID=3815.2.2
