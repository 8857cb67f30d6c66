"""`python -m foldwise`. The program that it runs takes over this namespace."""

from foldwise._backend.runner import main

if __name__ == "__main__":
    main()
