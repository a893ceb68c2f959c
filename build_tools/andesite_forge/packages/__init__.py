"""Makes packages of the components that CPack has staged, and keeps a folder of them."""
