from wsdlhunter.cli.main import main

main()
